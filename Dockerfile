# The image in which the Docker sandbox runs. It needs only Python 3.11+ and TeX:
# a study's packages are installed outside by uv and mounted read-only.
ARG BASE=python:3.12-slim
FROM ${BASE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        texlive-latex-recommended lmodern $(command -v python3 >/dev/null || echo python3) \
    && rm -rf /var/lib/apt/lists/*
