# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS base
# Kernels are compiled for the architecture's baseline, so the image runs on any of its CPUs.
ENV PATH=/opt/tokenserve/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    TOKENSERVE_KERNEL_CACHE=/opt/tokenserve/kernels

FROM base AS build
WORKDIR /source
COPY requirements.txt .
RUN python3 -m venv /opt/tokenserve \
    && pip install --quiet --no-cache-dir --no-deps --requirement requirements.txt
COPY . .
RUN pip install --quiet --no-cache-dir --no-deps . \
    && tokenserve check \
    && chmod -R a+rX /opt/tokenserve/kernels

FROM base
COPY --from=build /opt/tokenserve /opt/tokenserve
COPY tokenizers_cfg /tokenizers
ENV TOKENSERVE_HOST=0.0.0.0 \
    TOKENSERVE_PORT=8000 \
    HF_HOME=/tmp/huggingface
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["python", "-c", \
    "import os, urllib.request as web; web.urlopen(f'http://127.0.0.1:{os.environ[\"TOKENSERVE_PORT\"]}/ready')"]
ENTRYPOINT ["tokenserve"]
CMD ["serve", "/tokenizers"]
