# The tagger on one NVIDIA GPU. It needs the image's `gpu` target, tagged like the other with `-gpu` added.
services:
  tagger:
    tagSuffix: -gpu
    maxReplicas: 1
    # Tokenising and decoding run on the CPU, so it takes several workers, each with a core, to keep a GPU busy.
    settings: {device: cuda, workers: 8}
    resources:
      requests: {cpu: 9, memory: 16Gi}
      limits: {memory: 32Gi, nvidia.com/gpu: 1}
    # The old pod goes first, since the new one may have no other GPU to start on.
    strategy: {type: Recreate}
    nodeSelector: {nvidia.com/gpu.present: "true"}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
