# From the repository's root:
#   docker build --file deploy/docker/Dockerfile --tag linkfold .
# With a static binary that is already in dist/ (build-static.sh makes one), no image is pulled:
#   docker build --file deploy/docker/Dockerfile --tag linkfold --build-arg BINARY=prebuilt .
ARG BINARY=compiled

FROM rust:1.95-bookworm AS compiled
WORKDIR /source
COPY . .
RUN deploy/docker/build-static.sh && mv dist /dist

FROM scratch AS prebuilt
COPY dist/linkfold /dist/linkfold

FROM ${BINARY} AS binary

FROM scratch AS empty
WORKDIR /empty

FROM scratch
COPY --from=binary /dist/linkfold /linkfold
# A new volume takes the owner of the folder that it covers.
COPY --from=empty --chown=65532:65532 /empty /state
COPY --from=empty --chown=65532:65532 /empty /tmp
USER 65532:65532
ENTRYPOINT ["/linkfold"]
