# Build from the repository's root: docker build -f deploy/Dockerfile [--target gpu] .
# The base may be any Debian-like image with `python` 3.11 or newer and its venv module.
ARG BASE=python:3.13-slim-trixie

FROM ${BASE} AS base
ENV PATH=/opt/newsvoices/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1 NEWSVOICES_HOST=0.0.0.0
# ONNX Runtime would otherwise report its use to Microsoft.
ENV ORT_DISABLE_TELEMETRY=1
# The official image has no bytecode for the standard library, and a read-only container cannot keep any.
RUN python -m compileall -q "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && python -m venv /opt/newsvoices \
    && groupadd --gid 10001 newsvoices \
    && useradd --uid 10001 --gid 10001 --home-dir /data --shell /usr/sbin/nologin newsvoices \
    && install -d -o 10001 -g 10001 /data
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["newsvoices"]
CMD ["--help"]

# The libraries get a layer of their own, which a change to the code leaves alone.
# Beside onnxruntime, onnxruntime-gpu would not find CUDA, so it takes its place, at the same version.
FROM base AS requirements
WORKDIR /requirements
COPY pyproject.toml constraints.txt ./
RUN python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' > cpu.txt \
    && sed 's/^onnxruntime\b/onnx\nonnxruntime-gpu[cuda,cudnn]/' cpu.txt > gpu.txt \
    && sed -i 's/^onnxruntime\(==.*\)/&\nonnxruntime-gpu\1/' constraints.txt

FROM base AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel .

# CUDA and cuDNN come as wheels. The host gives only the driver.
FROM base AS gpu
RUN --mount=from=requirements,source=/requirements,target=/mnt \
    pip install --no-cache-dir --compile -c /mnt/constraints.txt -r /mnt/gpu.txt
RUN --mount=from=wheel,source=/wheel,target=/mnt \
    pip install --no-cache-dir --compile --no-deps /mnt/*.whl
ENV NEWSVOICES_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001:10001

# The last target is the default.
FROM base AS cpu
RUN --mount=from=requirements,source=/requirements,target=/mnt \
    pip install --no-cache-dir --compile -c /mnt/constraints.txt -r /mnt/cpu.txt
RUN --mount=from=wheel,source=/wheel,target=/mnt \
    pip install --no-cache-dir --compile --no-deps /mnt/*.whl
USER 10001:10001
