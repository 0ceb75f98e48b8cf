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
    "EvaluateOptions": "api.evaluate",
    "EvaluateResult": "api.evaluate",
    "evaluate": "api.evaluate",
    "export": "api.export",
    "GenerateResult": "api.generate",
    "generate": "api.generate",
    "load_model": "api.load",
    "forecast_transfer": "api.transfer",
    "transfer": "api.transfer",
    "GenerateOptions": "decoding.options",
    "InputError": "errors",
    "TransferOptions": "grafting.options",
    "TransferForecast": "report.outcome",
    "TransferResult": "report.outcome",
    "EvaluateReordererResult": "reordering.results",
    "ReorderResult": "reordering.results",
    "TrainReordererResult": "reordering.results",
    "TrainReordererOptions": "api.reorder",
    "evaluate_reorderer": "api.reorder",
    "reorder_sentences": "api.reorder",
    "train_reorderer": "api.reorder",
    "ExportOptions": "runtimes.options",
    "ExportResult": "runtimes.options",
    "read_corpus": "text.corpus",
    "AlignResult": "api.vectors",
    "EvaluateAlignmentResult": "api.vectors",
    "TrainVectorsResult": "api.vectors",
    "TranslateResult": "api.vectors",
    "align_vectors": "api.vectors",
    "evaluate_alignment": "api.vectors",
    "train_vectors": "api.vectors",
    "translate_words": "api.vectors",
    "AlignOptions": "vectors.options",
    "TrainVectorsOptions": "vectors.options",
    "track": "api.tracking",
    "copy_samples": "api.samples",
    "train": "api.train",
    "TrainOptions": "ladder.options",
    "TrainResult": "ladder.options",
    "compare_texts": "api.compare_texts",
    "CompareTextsResult": "api.compare_texts",
    "write_rating_sheet": "api.rate",
    "score_ratings": "api.rate",
    "RatingSheetOptions": "rating.options",
    "RatingSheetResult": "rating.options",
    "ScoreRatingsResult": "rating.options",
    "scan_verses": "api.poem",
    "write_poems": "api.poem",
    "train_poet": "api.poem_training",
    "ScanResult": "poetry.options",
    "TrainPoetOptions": "poetry.options",
    "TrainPoetResult": "poetry.options",
    "WritePoemsOptions": "poetry.options",
    "WritePoemsResult": "poetry.options",
    "compare_varieties": "api.varieties",
    "train_identifier": "api.identify",
    "identify_varieties": "api.identify",
    "CompareVarietiesOptions": "varieties.options",
    "CompareVarietiesResult": "varieties.options",
    "TrainIdentifierOptions": "varieties.options",
    "TrainIdentifierResult": "varieties.options",
    "IdentifyResult": "varieties.options",
    "TrainAttributeOptions": "api.attribute",
    "TrainAttributeResult": "api.attribute",
    "train_attribute": "api.attribute",
    "check_rules": "api.reply",
    "draft_reply": "api.reply",
    "CleanMailResult": "api.reply_clean",
    "clean_mail": "api.reply_clean",
    "draft_mailbox": "api.reply_mailbox",
    "learn_replies": "api.reply_learning",
    "evaluate_replies": "api.reply_scoring",
    "CheckRulesResult": "reply.options",
    "DraftMailboxResult": "reply.options",
    "DraftOptions": "reply.options",
    "DraftResult": "reply.options",
    "EvaluateRepliesResult": "reply.options",
    "LearnOptions": "reply.options",
    "LearnResult": "reply.options",
    "train_encoder": "api.encoder",
    "embed": "api.encoder",
    "tag": "api.encoder_tasks",
    "disambiguate": "api.encoder_tasks",
    "TrainEncoderOptions": "encoder.options",
    "TrainEncoderResult": "encoder.options",
    "EmbedResult": "encoder.options",
    "TagOptions": "encoder.options",
    "TagResult": "encoder.options",
    "SensesResult": "encoder.options",
    "extract_analogies": "api.analogies",
    "evaluate_analogies": "api.analogies",
    "ground": "api.analogies",
    "probe": "api.probe",
    "ProbeResult": "api.probe",
    "ExtractAnalogiesOptions": "grounding.options",
    "ExtractAnalogiesResult": "grounding.options",
    "EvaluateAnalogiesOptions": "grounding.options",
    "EvaluateAnalogiesResult": "grounding.options",
    "GroundOptions": "grounding.options",
    "GroundResult": "grounding.options",
}

if TYPE_CHECKING:
    from lmgraft.api.analogies import evaluate_analogies, extract_analogies, ground
    from lmgraft.api.attribute import TrainAttributeOptions, TrainAttributeResult, train_attribute
    from lmgraft.api.compare_texts import CompareTextsResult, compare_texts
    from lmgraft.api.encoder import embed, train_encoder
    from lmgraft.api.encoder_tasks import disambiguate, tag
    from lmgraft.api.evaluate import EvaluateOptions, EvaluateResult, evaluate
    from lmgraft.api.export import export
    from lmgraft.api.generate import GenerateResult, generate
    from lmgraft.api.identify import identify_varieties, train_identifier
    from lmgraft.api.load import load_model
    from lmgraft.api.poem import scan_verses, write_poems
    from lmgraft.api.poem_training import train_poet
    from lmgraft.api.probe import ProbeResult, probe
    from lmgraft.api.rate import score_ratings, write_rating_sheet
    from lmgraft.api.reorder import TrainReordererOptions, evaluate_reorderer, reorder_sentences, train_reorderer
    from lmgraft.api.reply import check_rules, draft_reply
    from lmgraft.api.reply_clean import CleanMailResult, clean_mail
    from lmgraft.api.reply_learning import learn_replies
    from lmgraft.api.reply_mailbox import draft_mailbox
    from lmgraft.api.reply_scoring import evaluate_replies
    from lmgraft.api.samples import copy_samples
    from lmgraft.api.tracking import track
    from lmgraft.api.train import train
    from lmgraft.api.transfer import forecast_transfer, transfer
    from lmgraft.api.varieties import compare_varieties
    from lmgraft.api.vectors import (
        AlignResult,
        EvaluateAlignmentResult,
        TrainVectorsResult,
        TranslateResult,
        align_vectors,
        evaluate_alignment,
        train_vectors,
        translate_words,
    )
    from lmgraft.decoding.options import GenerateOptions
    from lmgraft.encoder.options import (
        EmbedResult,
        SensesResult,
        TagOptions,
        TagResult,
        TrainEncoderOptions,
        TrainEncoderResult,
    )
    from lmgraft.errors import InputError
    from lmgraft.grafting.options import TransferOptions
    from lmgraft.grounding.options import (
        EvaluateAnalogiesOptions,
        EvaluateAnalogiesResult,
        ExtractAnalogiesOptions,
        ExtractAnalogiesResult,
        GroundOptions,
        GroundResult,
    )
    from lmgraft.ladder.options import TrainOptions, TrainResult
    from lmgraft.poetry.options import (
        ScanResult,
        TrainPoetOptions,
        TrainPoetResult,
        WritePoemsOptions,
        WritePoemsResult,
    )
    from lmgraft.rating.options import RatingSheetOptions, RatingSheetResult, ScoreRatingsResult
    from lmgraft.reordering.results import EvaluateReordererResult, ReorderResult, TrainReordererResult
    from lmgraft.reply.options import (
        CheckRulesResult,
        DraftMailboxResult,
        DraftOptions,
        DraftResult,
        EvaluateRepliesResult,
        LearnOptions,
        LearnResult,
    )
    from lmgraft.report.outcome import TransferForecast, TransferResult
    from lmgraft.runtimes.options import ExportOptions, ExportResult
    from lmgraft.text.corpus import read_corpus
    from lmgraft.varieties.options import (
        CompareVarietiesOptions,
        CompareVarietiesResult,
        IdentifyResult,
        TrainIdentifierOptions,
        TrainIdentifierResult,
    )
    from lmgraft.vectors.options import AlignOptions, TrainVectorsOptions
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lmgraft' has no attribute {name!r}")
        return getattr(import_module(f"lmgraft.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
