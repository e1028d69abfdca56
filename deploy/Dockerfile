# From the repository's root: docker build -f deploy/Dockerfile -t signoff-gate .

FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /out

# The C library, CA certificates and time zones; no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /out/bin/signoff-gate /usr/local/bin/signoff-gate
# Numeric, so that Kubernetes can tell that it is not root.
USER 65532:65532
# Without DATABASE_URL the SQLite file is made here: mount a volume.
WORKDIR /home/nonroot
ENV SIGNOFF_GATE_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["signoff-gate"]
CMD ["serve"]
