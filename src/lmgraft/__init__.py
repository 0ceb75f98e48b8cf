"""Take a pretrained language model to a new language, variety or domain, and measure whether it helped.

The names in `__all__` are the whole public interface. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "AlignOptions",
    "AlignResult",
    "CheckRulesResult",
    "CleanMailResult",
    "CompareTextsResult",
    "CompareVarietiesOptions",
    "CompareVarietiesResult",
    "DraftMailboxResult",
    "DraftOptions",
    "DraftResult",
    "EmbedResult",
    "EvaluateAlignmentResult",
    "EvaluateAnalogiesOptions",
    "EvaluateAnalogiesResult",
    "EvaluateOptions",
    "EvaluateReordererResult",
    "EvaluateRepliesResult",
    "EvaluateResult",
    "ExportOptions",
    "ExportResult",
    "ExtractAnalogiesOptions",
    "ExtractAnalogiesResult",
    "GenerateOptions",
    "GenerateResult",
    "GroundOptions",
    "GroundResult",
    "IdentifyResult",
    "InputError",
    "LearnOptions",
    "LearnResult",
    "ProbeResult",
    "RatingSheetOptions",
    "RatingSheetResult",
    "ReorderResult",
    "ScanResult",
    "ScoreRatingsResult",
    "SensesResult",
    "TagOptions",
    "TagResult",
    "TrainAttributeOptions",
    "TrainAttributeResult",
    "TrainEncoderOptions",
    "TrainEncoderResult",
    "TrainIdentifierOptions",
    "TrainIdentifierResult",
    "TrainOptions",
    "TrainPoetOptions",
    "TrainPoetResult",
    "TrainReordererOptions",
    "TrainReordererResult",
    "TrainResult",
    "TrainVectorsOptions",
    "TrainVectorsResult",
    "TransferForecast",
    "TransferOptions",
    "TransferResult",
    "TranslateResult",
    "WritePoemsOptions",
    "WritePoemsResult",
    "align_vectors",
    "check_rules",
    "clean_mail",
    "compare_texts",
    "compare_varieties",
    "copy_samples",
    "disambiguate",
    "draft_mailbox",
    "draft_reply",
    "embed",
    "evaluate",
    "evaluate_alignment",
    "evaluate_analogies",
    "evaluate_reorderer",
    "evaluate_replies",
    "export",
    "extract_analogies",
    "forecast_transfer",
    "generate",
    "ground",
    "identify_varieties",
    "learn_replies",
    "load_model",
    "probe",
    "read_corpus",
    "reorder_sentences",
    "scan_verses",
    "score_ratings",
    "tag",
    "text_encoding",
    "track",
    "train",
    "train_attribute",
    "train_encoder",
    "train_identifier",
    "train_poet",
    "train_reorderer",
    "train_vectors",
    "transfer",
    "translate_words",
    "write_poems",
    "write_rating_sheet",
]

_HOMES = {
    "EvaluateOptions": "jobs.scoring.evaluate",
    "EvaluateResult": "jobs.scoring.evaluate",
    "evaluate": "jobs.scoring.evaluate",
    "export": "jobs.runtimes.export",
    "GenerateResult": "jobs.writing.generate",
    "generate": "jobs.writing.generate",
    "load_model": "models.any_kind",
    "forecast_transfer": "jobs.grafting.command",
    "transfer": "jobs.grafting.command",
    "GenerateOptions": "decoding.options",
    "InputError": "errors",
    "TransferOptions": "jobs.grafting.options",
    "TransferForecast": "jobs.grafting.outcome",
    "TransferResult": "jobs.grafting.outcome",
    "EvaluateReordererResult": "jobs.reordering.results",
    "ReorderResult": "jobs.reordering.results",
    "TrainReordererResult": "jobs.reordering.results",
    "TrainReordererOptions": "jobs.reordering.reorder",
    "evaluate_reorderer": "jobs.reordering.reorder",
    "reorder_sentences": "jobs.reordering.reorder",
    "train_reorderer": "jobs.reordering.reorder",
    "ExportOptions": "jobs.runtimes.options",
    "ExportResult": "jobs.runtimes.options",
    "read_corpus": "text.corpus",
    "text_encoding": "files.encodings",
    "AlignResult": "jobs.word_vectors.vectors",
    "EvaluateAlignmentResult": "jobs.word_vectors.vectors",
    "TrainVectorsResult": "jobs.word_vectors.vectors",
    "TranslateResult": "jobs.word_vectors.vectors",
    "align_vectors": "jobs.word_vectors.vectors",
    "evaluate_alignment": "jobs.word_vectors.vectors",
    "train_vectors": "jobs.word_vectors.vectors",
    "translate_words": "jobs.word_vectors.vectors",
    "AlignOptions": "vectors.options",
    "TrainVectorsOptions": "vectors.options",
    "track": "training.tracking",
    "copy_samples": "files.samples",
    "train": "jobs.classic.train",
    "TrainOptions": "jobs.classic.options",
    "TrainResult": "jobs.classic.options",
    "compare_texts": "jobs.scoring.compare_texts",
    "CompareTextsResult": "jobs.scoring.compare_texts",
    "write_rating_sheet": "jobs.scoring.rate",
    "score_ratings": "jobs.scoring.rate",
    "RatingSheetOptions": "jobs.scoring.rating.options",
    "RatingSheetResult": "jobs.scoring.rating.options",
    "ScoreRatingsResult": "jobs.scoring.rating.options",
    "scan_verses": "jobs.poetry.poem",
    "write_poems": "jobs.poetry.poem",
    "train_poet": "jobs.poetry.poem_training",
    "ScanResult": "jobs.poetry.options",
    "TrainPoetOptions": "jobs.poetry.options",
    "TrainPoetResult": "jobs.poetry.options",
    "WritePoemsOptions": "jobs.poetry.options",
    "WritePoemsResult": "jobs.poetry.options",
    "compare_varieties": "jobs.varieties.compare",
    "train_identifier": "jobs.varieties.identify",
    "identify_varieties": "jobs.varieties.identify",
    "CompareVarietiesOptions": "jobs.varieties.options",
    "CompareVarietiesResult": "jobs.varieties.options",
    "TrainIdentifierOptions": "jobs.varieties.options",
    "TrainIdentifierResult": "jobs.varieties.options",
    "IdentifyResult": "jobs.varieties.options",
    "TrainAttributeOptions": "jobs.writing.attribute",
    "TrainAttributeResult": "jobs.writing.attribute",
    "train_attribute": "jobs.writing.attribute",
    "check_rules": "jobs.reply.reply",
    "draft_reply": "jobs.reply.reply",
    "CleanMailResult": "jobs.reply.clean",
    "clean_mail": "jobs.reply.clean",
    "draft_mailbox": "jobs.reply.mailbox",
    "learn_replies": "jobs.reply.learn",
    "evaluate_replies": "jobs.reply.scoring",
    "CheckRulesResult": "jobs.reply.options",
    "DraftMailboxResult": "jobs.reply.options",
    "DraftOptions": "jobs.reply.options",
    "DraftResult": "jobs.reply.options",
    "EvaluateRepliesResult": "jobs.reply.options",
    "LearnOptions": "jobs.reply.options",
    "LearnResult": "jobs.reply.options",
    "train_encoder": "jobs.encoder.encoder",
    "embed": "jobs.encoder.encoder",
    "tag": "jobs.encoder.tasks",
    "disambiguate": "jobs.encoder.tasks",
    "TrainEncoderOptions": "jobs.encoder.options",
    "TrainEncoderResult": "jobs.encoder.options",
    "EmbedResult": "jobs.encoder.options",
    "TagOptions": "jobs.encoder.options",
    "TagResult": "jobs.encoder.options",
    "SensesResult": "jobs.encoder.options",
    "extract_analogies": "jobs.grounding.analogies",
    "evaluate_analogies": "jobs.grounding.analogies",
    "ground": "jobs.grounding.analogies",
    "probe": "jobs.grounding.probe",
    "ProbeResult": "jobs.grounding.probe",
    "ExtractAnalogiesOptions": "jobs.grounding.options",
    "ExtractAnalogiesResult": "jobs.grounding.options",
    "EvaluateAnalogiesOptions": "jobs.grounding.options",
    "EvaluateAnalogiesResult": "jobs.grounding.options",
    "GroundOptions": "jobs.grounding.options",
    "GroundResult": "jobs.grounding.options",
}

if TYPE_CHECKING:
    from lmgraft.decoding.options import GenerateOptions
    from lmgraft.errors import InputError
    from lmgraft.files.encodings import text_encoding
    from lmgraft.files.samples import copy_samples
    from lmgraft.jobs.classic.options import TrainOptions, TrainResult
    from lmgraft.jobs.classic.train import train
    from lmgraft.jobs.encoder.encoder import embed, train_encoder
    from lmgraft.jobs.encoder.options import (
        EmbedResult,
        SensesResult,
        TagOptions,
        TagResult,
        TrainEncoderOptions,
        TrainEncoderResult,
    )
    from lmgraft.jobs.encoder.tasks import disambiguate, tag
    from lmgraft.jobs.grafting.command import forecast_transfer, transfer
    from lmgraft.jobs.grafting.options import TransferOptions
    from lmgraft.jobs.grafting.outcome import TransferForecast, TransferResult
    from lmgraft.jobs.grounding.analogies import evaluate_analogies, extract_analogies, ground
    from lmgraft.jobs.grounding.options import (
        EvaluateAnalogiesOptions,
        EvaluateAnalogiesResult,
        ExtractAnalogiesOptions,
        ExtractAnalogiesResult,
        GroundOptions,
        GroundResult,
    )
    from lmgraft.jobs.grounding.probe import ProbeResult, probe
    from lmgraft.jobs.poetry.options import (
        ScanResult,
        TrainPoetOptions,
        TrainPoetResult,
        WritePoemsOptions,
        WritePoemsResult,
    )
    from lmgraft.jobs.poetry.poem import scan_verses, write_poems
    from lmgraft.jobs.poetry.poem_training import train_poet
    from lmgraft.jobs.reordering.reorder import (
        TrainReordererOptions,
        evaluate_reorderer,
        reorder_sentences,
        train_reorderer,
    )
    from lmgraft.jobs.reordering.results import EvaluateReordererResult, ReorderResult, TrainReordererResult
    from lmgraft.jobs.reply.clean import CleanMailResult, clean_mail
    from lmgraft.jobs.reply.learn import learn_replies
    from lmgraft.jobs.reply.mailbox import draft_mailbox
    from lmgraft.jobs.reply.options import (
        CheckRulesResult,
        DraftMailboxResult,
        DraftOptions,
        DraftResult,
        EvaluateRepliesResult,
        LearnOptions,
        LearnResult,
    )
    from lmgraft.jobs.reply.reply import check_rules, draft_reply
    from lmgraft.jobs.reply.scoring import evaluate_replies
    from lmgraft.jobs.runtimes.export import export
    from lmgraft.jobs.runtimes.options import ExportOptions, ExportResult
    from lmgraft.jobs.scoring.compare_texts import CompareTextsResult, compare_texts
    from lmgraft.jobs.scoring.evaluate import EvaluateOptions, EvaluateResult, evaluate
    from lmgraft.jobs.scoring.rate import score_ratings, write_rating_sheet
    from lmgraft.jobs.scoring.rating.options import RatingSheetOptions, RatingSheetResult, ScoreRatingsResult
    from lmgraft.jobs.varieties.compare import compare_varieties
    from lmgraft.jobs.varieties.identify import identify_varieties, train_identifier
    from lmgraft.jobs.varieties.options import (
        CompareVarietiesOptions,
        CompareVarietiesResult,
        IdentifyResult,
        TrainIdentifierOptions,
        TrainIdentifierResult,
    )
    from lmgraft.jobs.word_vectors.vectors import (
        AlignResult,
        EvaluateAlignmentResult,
        TrainVectorsResult,
        TranslateResult,
        align_vectors,
        evaluate_alignment,
        train_vectors,
        translate_words,
    )
    from lmgraft.jobs.writing.attribute import TrainAttributeOptions, TrainAttributeResult, train_attribute
    from lmgraft.jobs.writing.generate import GenerateResult, generate
    from lmgraft.models.any_kind import load_model
    from lmgraft.text.corpus import read_corpus
    from lmgraft.training.tracking import track
    from lmgraft.vectors.options import AlignOptions, TrainVectorsOptions
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lmgraft' has no attribute {name!r}")
        return getattr(import_module(f"lmgraft.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
