# For the CPU:  docker build -t lmgraft .
# For CUDA:     docker build -t lmgraft --build-arg BUILD=cu130 .
# PyTorch's wheels bring the CUDA libraries, so one base serves both.
FROM python:3.12-slim

ARG BUILD=cpu
RUN pip install --no-cache-dir torch==2.13.0 --index-url "https://download.pytorch.org/whl/${BUILD}"
COPY pyproject.toml README.md LICENSE /lmgraft/
COPY src /lmgraft/src
RUN pip install --no-cache-dir "/lmgraft[all]"

# Models and other caches go to the mounted folder, whichever user runs the container.
ENV HOME=/data USER=lmgraft
WORKDIR /data
ENTRYPOINT ["lmgraft"]
