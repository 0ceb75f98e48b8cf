"""An export: read a folder's network, vocabulary and weights, and write them for llama.cpp and Ollama."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import numpy as np
import torch

from lmgraft.errors import InputError
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.runtimes.chat import find_layout, switch_thinking_off
from lmgraft.jobs.runtimes.destination import MARK
from lmgraft.jobs.runtimes.families import Family
from lmgraft.jobs.runtimes.modelfile import modelfile
from lmgraft.jobs.runtimes.network import Network, read_network, write_network
from lmgraft.jobs.runtimes.options import ExportOptions, ExportResult
from lmgraft.jobs.runtimes.vocabulary import Vocabulary, read_generation, read_vocabulary, write_vocabulary
from lmgraft.jobs.runtimes.weights import Stored, Weight, convert, find_weights, natural_type, plan_weights
from lmgraft.models.adapters import ADAPTER_CONFIG
from lmgraft.models.loading import load_pretrained, read_config
from lmgraft.models.saving import save_network
from lmgraft.models.translator import TRANSLATOR
from lmgraft.training.run import Progress


def export(
    folder: Path, family: Family, files: OutputFiles, options: ExportOptions, progress: Progress
) -> ExportResult:
    network = read_network(folder, family)
    vocabulary = read_vocabulary(folder, network.config)
    with _plain_weights(folder, files, progress) as plain:
        return _write(folder, network, vocabulary, find_weights(plain, network), files, options, progress)


@contextmanager
def _plain_weights(folder: Path, files: OutputFiles, progress: Progress) -> Iterator[Path]:
    """The folder, or a passing copy of its weights with its adapter merged into them."""
    if not (folder / ADAPTER_CONFIG).exists():
        yield folder
        return
    progress("Merging the adapter", None, "")
    with TemporaryDirectory(prefix="lmgraft-", suffix=".partial", dir=files.nearest_folder) as merged:
        dtype = read_config(str(folder)).dtype or torch.float32
        _require_room(files, sum(path.stat().st_size for path in folder.glob("*.safetensors")))
        save_network(load_pretrained(str(folder), dtype=dtype).network, Path(merged))
        yield Path(merged)


def _write(
    folder: Path,
    network: Network,
    vocabulary: Vocabulary,
    stored: dict[str, Stored],
    files: OutputFiles,
    options: ExportOptions,
    progress: Progress,
) -> ExportResult:
    (gguf_path, modelfile_path), family = files.paths, network.family
    kind = natural_type(stored) if options.weights == "auto" else options.weights
    weights = plan_weights(stored, network, gguf.GGMLQuantizationType[kind.upper()])
    _require_room(files, sum(weight.bytes for weight in weights))

    notes, layout = network.notes() + vocabulary.notes(family), None
    generation = read_generation(folder, network.config)
    tokenizer = vocabulary.tokenizer
    if tokenizer.chat_template and not options.thinking and switch_thinking_off(tokenizer):
        notes.append("Its chat template has thinking off, as lmgraft trains and measures; --thinking leaves it on.")
    if tokenizer.chat_template and not (layout := find_layout(tokenizer)):
        notes.append(f"The chat template could not be translated for Ollama; edit TEMPLATE in {modelfile_path}.")

    with (
        files.staged() as (staged_gguf, staged_modelfile),
        closing(gguf.GGUFWriter(staged_gguf, family.architecture)) as writer,
    ):
        writer.add_description(MARK)
        writer.add_type(gguf.GGUFType.MODEL)
        writer.add_name(vocabulary.model_name(folder.resolve().name.encode(errors="replace").decode()))
        writer.add_file_type(gguf.LlamaFileType["ALL_F32" if kind == "f32" else f"MOSTLY_{kind.upper()}"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        write_network(writer, network)
        write_vocabulary(writer, vocabulary)
        _write_file(writer, weights, network, progress)
        translates = (folder / TRANSLATOR).exists()
        staged_modelfile.write_bytes(
            modelfile(gguf_path.name, vocabulary, layout, generation, translates=translates).encode()
        )
    return ExportResult(
        gguf=str(gguf_path),
        modelfile=str(modelfile_path),
        architecture=family.architecture,
        weights=kind,
        bytes=gguf_path.stat().st_size,
        notes=notes,
    )


def _require_room(files: OutputFiles, needed: int) -> None:
    if (free := shutil.disk_usage(files.nearest_folder).free) < needed:
        raise InputError(
            f"{files.paths[0]} needs {needed / 1e6:,.0f} MB, and its disk has {free / 1e6:,.0f} MB free; "
            "make room, or choose another --gguf or smaller --weights."
        )


def _write_file(writer: gguf.GGUFWriter, weights: list[Weight], network: Network, progress: Progress) -> None:
    """The header lists every tensor's size, so that the tensors can follow one at a time."""
    for weight in weights:
        writer.add_tensor_info(weight.name, weight.byte_shape, np.uint8, weight.bytes, raw_dtype=weight.kind)
    for name, divisors in network.rope_divisors().items():
        writer.add_tensor_info(name, divisors.shape, divisors.dtype, divisors.nbytes)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    done, total = 0, sum(weight.bytes for weight in weights)
    for weight in weights:
        progress("Writing", done / total, f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB")
        writer.write_tensor_data(convert(weight, network))
        done += weight.bytes
    for divisors in network.rope_divisors().values():
        writer.write_tensor_data(divisors)
    writer.close()
