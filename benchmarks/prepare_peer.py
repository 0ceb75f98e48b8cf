"""The steps of `prepare` in datatrove, in one process. It runs in a venv of its own:

pip install datatrove trafilatura lxml_html_clean warcio faust-cchardet python-magic orjson ftfy "xxhash<4" regex \\
    tokenizers fasttext-numpy2-wheel fasteners spacy
"""

import sys
from pathlib import Path


def train(labelled: Path, folder: Path) -> None:
    """datatrove needs an identifier. This one is trained on the true labels, and its time is not counted."""
    import fasttext

    model = fasttext.train_supervised(str(labelled), dim=16, minn=2, maxn=4, bucket=200_000, thread=1, verbose=0)
    model.save_model(str(folder / "language.bin"))


def run(source: Path, folder: Path) -> None:
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.dedup import minhash
    from datatrove.pipeline.extractors import Trafilatura
    from datatrove.pipeline.filters import FastTextClassifierFilter
    from datatrove.pipeline.formatters import FTFYFormatter, PIIFormatter
    from datatrove.pipeline.readers import JsonlReader, WarcReader
    from datatrove.pipeline.writers import JsonlWriter

    text, signatures, buckets, copies, out = (
        str(folder / name) for name in ("text", "sig", "buckets", "copies", "out")
    )
    inputs, identifier = str(source.parent), str(folder / "language.bin")
    reading = [WarcReader(inputs), Trafilatura(timeout=10)] if "warc" in source.name else [JsonlReader(inputs)]
    cleaning = [
        FTFYFormatter(),
        FastTextClassifierFilter(identifier, keep_labels=("ours", 0.5), filter_mode="PARAGRAPH"),
        PIIFormatter(),
        JsonlWriter(text, compression=None),
        minhash.MinhashDedupSignature(signatures, language="dan"),
    ]
    stages = [
        ([*reading, *cleaning], 1),
        ([minhash.MinhashDedupBuckets(signatures, buckets)], minhash.MinhashConfig().num_buckets),
        ([minhash.MinhashDedupCluster(buckets, copies)], 1),
        ([JsonlReader(text), minhash.MinhashDedupFilter(copies), JsonlWriter(out, compression=None)], 1),
    ]
    for number, (pipeline, tasks) in enumerate(stages):
        LocalPipelineExecutor(pipeline, tasks=tasks, workers=1, logging_dir=str(folder / f"logs{number}")).run()


if __name__ == "__main__":
    {"train": train, "run": run}[sys.argv[1]](*map(Path, sys.argv[2:]))
