"""Word vectors from a corpus."""

from itertools import islice

from lmgraft.errors import InputError, require_extra
from lmgraft.jobs.word_vectors.glove import train_glove
from lmgraft.text.corpus import Corpus
from lmgraft.text.words import word_splitter
from lmgraft.training.run import Run
from lmgraft.vectors.options import TrainVectorsOptions
from lmgraft.vectors.sentences import Sentences, number_words
from lmgraft.vectors.table import WordVectors
from lmgraft.vectors.word2vec import train_word2vec

FEWEST_WORDS = 10
USEFUL_WORDS = 10_000_000  # a small corpus is read again and again, until about this many words were seen
FEWEST_PASSES, MOST_PASSES = 5, 30


def train_vectors(corpus: Corpus, options: TrainVectorsOptions, run: Run) -> WordVectors:
    """The seed and the budget are those of `run`, whose steps are passes over the corpus."""
    return fit_vectors(read_sentences(corpus, options, run), options, run)[0]


def read_sentences(corpus: Corpus, options: TrainVectorsOptions, run: Run) -> Sentences:
    if options.kind != "glove":
        require_extra("gensim", extra="vectors")
    run.announce("Counting words")
    split_words = word_splitter(line[:100_000] for line in islice(corpus.lines(), 20_000))
    sentences = number_words(map(split_words, corpus.lines()), min_count=options.min_count)
    if len(sentences.words) < FEWEST_WORDS:
        raise InputError(
            f"{corpus.name} has {len(sentences.words)} words that occur at least {options.min_count} times, and "
            f"word vectors need {FEWEST_WORDS}; add text or lower --min-count."
        )
    if len(sentences.ids) == len(sentences):
        raise InputError(f"{corpus.name} has one word a line, so no word has neighbours; give running text.")
    return sentences


def fit_vectors(sentences: Sentences, options: TrainVectorsOptions, run: Run) -> tuple[WordVectors, float]:
    """The vectors, and the passes that were made."""
    passes = run.steps or min(max(round(USEFUL_WORDS / len(sentences.ids)), FEWEST_PASSES), MOST_PASSES)
    train = train_glove if options.kind == "glove" else train_word2vec
    matrix, made = train(sentences, options, run, passes=passes)
    return WordVectors(sentences.words, matrix), made
