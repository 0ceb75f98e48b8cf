# What `dvc repro` runs. With steps, and not minutes, a run repeats exactly on the same machine.
model: distilbert/distilgpt2
corpus: src/lmgraft/samples/da.train.txt
test: src/lmgraft/samples/da.test.txt
steps: 40
seed: 0
