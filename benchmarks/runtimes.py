"""The tables of docs/export.md: do llama.cpp, Ollama and lm-evaluation-harness agree with transformers?

    python benchmarks/runtimes.py DATA [ROW...]

DATA is a folder with the `transfer/` corpora. `llama-server`, `ollama` and `lm_eval` must be on PATH. Rows are kept in
benchmarks/work/runtimes/; one that is there already is not run again. About 13 minutes on one core.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModelForCausalLM

import lmgraft
from lmgraft import ExportOptions, export

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import servers
import tiny

WORK = Path(__file__).parent / "work" / "runtimes"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M"
OTHER_SCRIPTS = ["text/en.test.txt", "text/ru.test.txt", "text/yo.test.txt"]
PROMPTS, NEW_TOKENS, TASK_LINES = 10, 24, 20
CHATS = [
    ["What is the capital of Denmark?"],
    ["Name a fruit.", "An apple.", "What colour is it?"],
]
LLAMA_8B = {"vocab_size": 128256, "hidden_size": 4096, "intermediate_size": 14336, "head_dim": 128}
LLAMA_8B |= {"num_attention_heads": 32, "num_key_value_heads": 8}


def greedy(model, prompt: list[int], tokens: int) -> str:
    ids = torch.tensor([prompt])
    written = model.network.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=tokens, do_sample=False)
    return model.tokenizer.backend.decode(written[0, len(prompt) :], skip_special_tokens=True)


def agreeing(found: list, expected: list) -> str:
    return f"{sum(left == right for left, right in zip(found, expected, strict=True))} of {len(expected)}"


def transferred(mode: str, data: Path, scratch: Path) -> dict:
    folder = WORK / mode
    if not folder.exists():
        options = lmgraft.TransferOptions(vocabulary=mode, steps=10, context=64, batch_size=4)
        lmgraft.transfer(SMOLLM2, data / "europarl/da.train.txt.gz", out=folder, options=options, report=False)
    model = lmgraft.load_model(folder, device="cpu")
    encode = model.tokenizer.backend.encode
    texts = [(data / name).read_text("utf-8") for name in ["europarl/da.test.txt", *OTHER_SCRIPTS]]
    lines = [line for line in texts[0].splitlines() if 60 < len(line) < 200]
    prompts = [" ".join(line.split()[:6]) for line in lines[:PROMPTS]]
    ids, expected = [encode(text) for text in texts], [greedy(model, encode(each), NEW_TOKENS) for each in prompts]

    row = {"Vocabulary": mode}
    for weights in ("f32", "f16", "q8_0"):
        done = export(folder, gguf=scratch / f"{weights}.gguf", options=ExportOptions(weights=weights))
        with servers.llama_cpp(done.gguf) as server:
            if weights == "f32":
                same = agreeing([server.encode(text) for text in texts], ids)
                row["Files with the same ids"] = f"{same} ({sum(map(len, ids)):,} tokens)"
            found = [server.greedy(prompt, NEW_TOKENS)["content"] for prompt in prompts]
            row[f"Same text, {weights}"] = agreeing(found, expected)
    with servers.ollama() as server:
        server.create(mode, scratch / "f16.Modelfile")
        found = [server.greedy(mode, NEW_TOKENS, prompt=prompt)["response"] for prompt in prompts]
        row["Same text in Ollama, f16"] = agreeing(found, expected)

    lines = lines[:TASK_LINES]
    nats = -sum(model.log_probs(torch.tensor(model.tokenizer.encode(line))).sum().item() for line in lines)
    row["Bits per byte, harness"] = f"{harness(folder, lines, scratch):.4f}"
    row["Bits per byte, lmgraft"] = f"{nats / math.log(2) / len(''.join(lines).encode()):.4f}"
    return row


def harness(folder: Path, lines: list[str], scratch: Path) -> float:
    """Bits per byte of the lines, each on its own, from a local task of lm-evaluation-harness."""
    (scratch / "lines.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in lines))
    task = {
        "task": "danish",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(scratch / "lines.jsonl")}, "cache_dir": str(scratch)},
        "test_split": "test",
        "output_type": "loglikelihood_rolling",
        "doc_to_text": "",
        "doc_to_target": "text",
        "metric_list": [{"metric": "bits_per_byte"}],
    }
    (scratch / "danish.yaml").write_text(json.dumps(task))
    command = ["lm_eval", "--model", "hf", "--model_args", f"pretrained={folder},dtype=float32", "--device", "cpu"]
    command += ["--tasks", scratch / "danish.yaml", "--output_path", scratch / "results"]
    subprocess.run(command, check=True, stdout=sys.stderr, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    (results,) = scratch.glob("results/**/results*.json")
    return json.loads(results.read_text())["results"]["danish"]["bits_per_byte,none"]


def chat(data: Path, scratch: Path) -> dict:
    """An untouched chat model, in the bf16 in which it is published."""
    folder = snapshot_download(f"{SMOLLM2}-Instruct", allow_patterns=["*.json", "model.safetensors"])
    model, done = lmgraft.load_model(folder, device="cpu"), export(folder, gguf=scratch / "chat.gguf")
    chats = [
        [{"role": ("user", "assistant")[turn % 2], "content": text} for turn, text in enumerate(texts)]
        for texts in CHATS
    ]
    chats += [[{"role": "system", "content": "Answer in one sentence."}, *messages] for messages in chats]
    prompts = model.tokenizer.backend.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
    expected = [greedy(model, model.tokenizer.encode(prompt), 60) for prompt in prompts]
    row = {"Chat model": f"SmolLM2-135M-Instruct, {done.weights}"}
    with servers.llama_cpp(done.gguf) as server:
        replies = [server.ask("/v1/chat/completions", messages=each, temperature=0, max_tokens=60) for each in chats]
        found = [reply["choices"][0]["message"]["content"] for reply in replies]
        row["Same reply in llama.cpp"] = agreeing(found, expected)
    with servers.ollama() as server:
        server.create("chat", done.modelfile)
        row["Same prompt in Ollama"] = agreeing([server.prompt_for("chat", each) for each in chats], prompts)
        found = [server.greedy("chat", 60, messages=each)["message"]["content"] for each in chats]
        row["Same reply in Ollama"] = agreeing(found, expected)
    return row


def memory(layers: int, data: Path, scratch: Path) -> dict:
    """Random bf16 weights with the shapes of Llama 3 8B, which has 32 layers."""
    folder = tiny.save_model("llama3", scratch / "model")
    (folder / "model.safetensors").unlink()
    config = AutoConfig.from_pretrained(folder, num_hidden_layers=layers, **LLAMA_8B)
    config.save_pretrained(folder)
    with torch.device("meta"):
        shapes = {name: weight.shape for name, weight in AutoModelForCausalLM.from_config(config).named_parameters()}
    for name, shape in shapes.items():
        save_file({name: torch.randn(shape[-1]).bfloat16().expand(shape).contiguous()}, folder / f"{name}.safetensors")
    index = {"weight_map": {name: f"{name}.safetensors" for name in shapes}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))

    # A child's ru_maxrss starts at its parent's peak, and VmHWM does not.
    code = "from lmgraft import export; import sys, time; export(sys.argv[1], gguf=sys.argv[2]); "
    code += "print(time.process_time(), open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    seconds, peak = subprocess.check_output([sys.executable, "-c", code, folder, scratch / "large.gguf"]).split()
    return {
        "Layers": layers,
        "Weights": f"{sum(map(math.prod, shapes.values())) / 1e9:.1f} B",
        "File": f"{(scratch / 'large.gguf').stat().st_size / 1e9:.1f} GB",
        "Peak memory": f"{int(peak) * 1024 / 1e9:.2f} GB",
        "CPU time": f"{float(seconds):.0f} s",
    }


ROWS = {mode: partial(transferred, mode) for mode in ("keep", "extend", "replace")}
ROWS |= {"chat": chat, "memory-2": partial(memory, 2), "memory-8": partial(memory, 8)}


def main() -> None:
    data, *names = sys.argv[1:]
    if missing := [program for program in ("llama-server", "ollama", "lm_eval") if not shutil.which(program)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    WORK.mkdir(parents=True, exist_ok=True)
    header = None
    for name in names or ROWS:
        kept = WORK / f"{name}.json"
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=WORK) as scratch:
                kept.write_text(json.dumps(ROWS[name](Path(data) / "transfer", Path(scratch))))
        row = json.loads(kept.read_text())
        if header != (header := list(row)):
            print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        print(f"| {' | '.join(map(str, row.values()))} |", flush=True)


if __name__ == "__main__":
    main()
