# The public names, each shown in docs/python.md. `__init__.py` reads this file to import them lazily.

from .decoding.options import GenerateOptions as GenerateOptions
from .errors import InputError as InputError
from .files.encodings import text_encoding as text_encoding
from .jobs.classic.command import train as train
from .jobs.classic.options import TrainOptions as TrainOptions, TrainResult as TrainResult
from .jobs.encoder.command import (
    disambiguate as disambiguate,
    embed as embed,
    tag as tag,
    train_encoder as train_encoder,
)
from .jobs.encoder.options import (
    EmbedResult as EmbedResult,
    SensesResult as SensesResult,
    TagOptions as TagOptions,
    TagResult as TagResult,
    TrainEncoderOptions as TrainEncoderOptions,
    TrainEncoderResult as TrainEncoderResult,
)
from .jobs.grafting.command import forecast_transfer as forecast_transfer, transfer as transfer
from .jobs.grafting.options import TransferOptions as TransferOptions
from .jobs.grafting.outcome import TransferForecast as TransferForecast, TransferResult as TransferResult
from .jobs.grounding.command import (
    evaluate_analogies as evaluate_analogies,
    extract_analogies as extract_analogies,
    ground as ground,
)
from .jobs.grounding.options import (
    EvaluateAnalogiesOptions as EvaluateAnalogiesOptions,
    EvaluateAnalogiesResult as EvaluateAnalogiesResult,
    ExtractAnalogiesOptions as ExtractAnalogiesOptions,
    ExtractAnalogiesResult as ExtractAnalogiesResult,
    GroundOptions as GroundOptions,
    GroundResult as GroundResult,
)
from .jobs.grounding.probe import ProbeResult as ProbeResult, probe as probe
from .jobs.poetry.command import scan_verses as scan_verses, train_poet as train_poet, write_poems as write_poems
from .jobs.poetry.options import (
    ScanResult as ScanResult,
    TrainPoetOptions as TrainPoetOptions,
    TrainPoetResult as TrainPoetResult,
    WritePoemsOptions as WritePoemsOptions,
    WritePoemsResult as WritePoemsResult,
)
from .jobs.preparing.command import prepare as prepare
from .jobs.preparing.options import PrepareOptions as PrepareOptions
from .jobs.preparing.result import PrepareResult as PrepareResult
from .jobs.reordering.command import (
    evaluate_reorderer as evaluate_reorderer,
    reorder_sentences as reorder_sentences,
    train_reorderer as train_reorderer,
)
from .jobs.reordering.options import (
    EvaluateReordererResult as EvaluateReordererResult,
    ReorderResult as ReorderResult,
    TrainReordererOptions as TrainReordererOptions,
    TrainReordererResult as TrainReordererResult,
)
from .jobs.reply.clean import CleanMailResult as CleanMailResult, clean_mail as clean_mail
from .jobs.reply.evaluate import evaluate_replies as evaluate_replies
from .jobs.reply.learn import learn_replies as learn_replies
from .jobs.reply.mailbox import draft_mailbox as draft_mailbox
from .jobs.reply.options import (
    CheckRulesOptions as CheckRulesOptions,
    CheckRulesResult as CheckRulesResult,
    DraftMailboxResult as DraftMailboxResult,
    DraftOptions as DraftOptions,
    DraftResult as DraftResult,
    EvaluateRepliesResult as EvaluateRepliesResult,
    LearnOptions as LearnOptions,
    LearnResult as LearnResult,
)
from .jobs.reply.thread import check_rules as check_rules, draft_reply as draft_reply
from .jobs.runtimes.command import export as export
from .jobs.runtimes.options import ExportOptions as ExportOptions, ExportResult as ExportResult
from .jobs.samples.command import copy_samples as copy_samples
from .jobs.scoring.compare_texts import CompareTextsResult as CompareTextsResult, compare_texts as compare_texts
from .jobs.scoring.evaluate import (
    EvaluateOptions as EvaluateOptions,
    EvaluateResult as EvaluateResult,
    evaluate as evaluate,
)
from .jobs.scoring.rating.command import score_ratings as score_ratings, write_rating_sheet as write_rating_sheet
from .jobs.scoring.rating.options import (
    RatingSheetOptions as RatingSheetOptions,
    RatingSheetResult as RatingSheetResult,
    ScoreRatingsResult as ScoreRatingsResult,
)
from .jobs.spelling.complete import complete as complete
from .jobs.spelling.correct import correct as correct
from .jobs.spelling.options import (
    CompleteOptions as CompleteOptions,
    CompleteResult as CompleteResult,
    CorrectOptions as CorrectOptions,
    CorrectResult as CorrectResult,
    WordListResult as WordListResult,
)
from .jobs.spelling.speller import Speller as Speller
from .jobs.spelling.wordlist import write_word_list as write_word_list
from .jobs.varieties.command import (
    compare_varieties as compare_varieties,
    identify_varieties as identify_varieties,
    train_identifier as train_identifier,
)
from .jobs.varieties.options import (
    CompareVarietiesOptions as CompareVarietiesOptions,
    CompareVarietiesResult as CompareVarietiesResult,
    IdentifyResult as IdentifyResult,
    TrainIdentifierOptions as TrainIdentifierOptions,
    TrainIdentifierResult as TrainIdentifierResult,
)
from .jobs.word_vectors.command import (
    align_vectors as align_vectors,
    evaluate_alignment as evaluate_alignment,
    train_vectors as train_vectors,
    translate_words as translate_words,
)
from .jobs.word_vectors.results import (
    AlignResult as AlignResult,
    EvaluateAlignmentResult as EvaluateAlignmentResult,
    TrainVectorsResult as TrainVectorsResult,
    TranslateResult as TranslateResult,
)
from .jobs.writing.attribute import (
    TrainAttributeOptions as TrainAttributeOptions,
    TrainAttributeResult as TrainAttributeResult,
    train_attribute as train_attribute,
)
from .jobs.writing.generate import GenerateResult as GenerateResult, generate as generate
from .jobs.writing.translate import (
    TranslateOptions as TranslateOptions,
    TranslationResult as TranslationResult,
    translate as translate,
    translate_texts as translate_texts,
)
from .models.any_kind import load_model as load_model
from .text.corpus import read_corpus as read_corpus
from .training.tracking import track as track
from .vectors.options import AlignOptions as AlignOptions, TrainVectorsOptions as TrainVectorsOptions
