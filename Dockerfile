FROM python:3.11-slim-bookworm

# The libraries first, so that a change to the code does not fetch torch again.
WORKDIR /build
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt
COPY README.md LICENSE ./
COPY annotation annotation
COPY inference inference
COPY labeling labeling
COPY static static
COPY templates templates
RUN pip install --no-cache-dir --no-deps .

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home skysift \
    && install -d -o skysift -g skysift -m 700 /data /backups /home/skysift/.cache
USER 10001
WORKDIR /home/skysift
ENV SKYSIFT_HOME=/data PYTHONUNBUFFERED=1
# On a GPU, torch would build some kernels at first use, and this image has no compiler.
ENV TORCH_DISABLE_NATIVE_JIT=1

EXPOSE 8000
CMD ["skysift", "serve", "--host", "0.0.0.0"]
