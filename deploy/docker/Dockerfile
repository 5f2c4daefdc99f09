# From the repository's root:
#   docker build --file deploy/docker/Dockerfile --tag linkfold .
# With `--target prebuilt` it takes dist/linkfold, which build-static.sh makes, and pulls no image.

FROM scratch AS empty
WORKDIR /empty

FROM scratch AS base
# A new volume takes the owner of the folder that it covers.
COPY --from=empty --chown=65532:65532 /empty /access
COPY --from=empty --chown=65532:65532 /empty /state
USER 65532:65532
ENTRYPOINT ["/linkfold"]

FROM base AS prebuilt
COPY dist/linkfold /linkfold

FROM rust:1.95-bookworm AS compiler
WORKDIR /source
COPY . .
RUN deploy/docker/build-static.sh

FROM base
COPY --from=compiler /source/dist/linkfold /linkfold
