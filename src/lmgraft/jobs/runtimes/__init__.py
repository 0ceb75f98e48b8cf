"""A saved model in the formats of other runtimes: GGUF for llama.cpp, and a Modelfile for Ollama."""
