# Names of Docker Hub's registry.
docker-hub: [docker.io, index.docker.io, registry-1.docker.io, registry.hub.docker.com]

# A framework with one of these words in its name, such as `dynamo-trt`, runs a vendor's engine.
vendor-engines: [trt, trtllm, tensorrt, atom, atomesh, tilert, tokenspeed]
