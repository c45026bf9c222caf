# Which SGLang server flags suit which hardware. docs/recipes.md describes the format.
version: 1
# The server takes any prefix that fits one flag only. So that such a prefix meets the rules, these are the flags that
# a rule's glob or the topology check reads, and those that merely look like one. Aliases and names in rules count too.
flags: >
  --attention-backend --prefill-attention-backend --decode-attention-backend --mm-attention-backend
  --speculative-draft-attention-backend --speculative-moe-a2a-backend --speculative-moe-runner-backend
  --linear-attn-backend --linear-attn-prefill-backend --linear-attn-decode-backend --linear-attn-verify-backend
  --dsa-paged-mqa-logits-backend --dsa-topk-backend --bf16-gemm-backend --moe-a2a-backend --moe-runner-backend
  --mamba-backend --lora-backend --sampling-backend --dcp-comm-backend --elastic-ep-backend
  --disaggregation-transfer-backend --encoder-transfer-backend
  --enable-flashinfer-allreduce-fusion --flashinfer-allreduce-fusion-backend --flashinfer-autotune-skip-ops
  --flashinfer-mla-disable-ragged --flashinfer-mxfp4-moe-precision
  --cuda-graph-backend-prefill --cuda-graph-backend-decode --cuda-graph-bs --cuda-graph-bs-prefill --cuda-graph-bs-decode
  --cuda-graph-max-bs --cuda-graph-max-bs-prefill --cuda-graph-max-bs-decode
  --nnodes --num-gpus --enable-dp-attention --ulysses-degree --ring-degree --dcp-size
aliases:
  --tp-size: [--tp, -tp, --tensor-parallel-size]
  --dp-size: [--dp, -dp, --data-parallel-size]
  --ep-size: [--ep, --expert-parallel-size]
  --pp-size: [--pp, -pp, --pipeline-parallel-size]
  --model-path: [--model]
  --quantization: [--quant, -q]
  --dsa-prefill-backend: [--nsa-prefill-backend, --nsa-prefill]
  --dsa-decode-backend: [--nsa-decode-backend, --nsa-decode]
  --fp8-gemm-backend: [--fp8-gemm-runner-backend]
  --fp4-gemm-backend: [--fp4-gemm-runner-backend]
  --speculative-algorithm: [--speculative-algo]
rules:
  - when: "--*-backend trtllm*|*_trtllm*"
    arch: rocm
    reason: TRT-LLM kernels are CUDA-only; use tilelang, aiter or triton
  - when: "--*-backend flashinfer*"
    arch: rocm
    reason: FlashInfer is CUDA-only; use aiter or triton, or pytorch for sampling
  - when: "--enable-flashinfer-*|--flashinfer-*|--enable-trtllm-*"
    arch: rocm
    reason: FlashInfer is CUDA-only
  - when: "--*-backend deep_gemm|deepgemm"
    arch: rocm
    reason: DeepGEMM is CUDA-only; use aiter or triton
  - when: "--*-backend fa3|fa4|flashmla*|dual_chunk_flash_attn|tokenspeed_mla|hpc_ops"
    arch: rocm
    reason: these attention kernels are CUDA-only; use aiter, triton or tilelang
  - when: "--*-backend cutlass*|cutedsl*|marlin|humming|experimental_sgl_*"
    arch: rocm
    reason: these kernels are CUDA-only; use aiter or triton
  - when: "--*moe-a2a-backend deepep"
    arch: rocm
    severity: warning
    reason: ROCm images do not install DeepEP; mori is the usual choice
  - when: "--enable-nccl-nvls"
    arch: rocm
    reason: NVLS needs NVLink
  - when: "SGLANG_ENABLE_JIT_DEEPGEMM=1|true"
    arch: rocm
    severity: warning
    reason: DeepGEMM is CUDA-only, so this has no effect
  - when: "--quantization"
    except: "--quantization awq|gptq|fp8|compressed?tensors|w8a8_fp8|petit_nvfp4|quark|quark_mxfp4|quark_int4fp8_moe|mxfp4|mxfp8|auto-round|auto-round-int8|unquant|{{*}}"
    arch: rocm
    reason: SGLang refuses this quantization on ROCm
  - when: "--quantization mxfp4|quark_mxfp4"
    arch: [gfx90a, gfx942]
    reason: MXFP4 needs gfx950
  - when: "--*-backend aiter|mori|wave"
    arch: cuda
    reason: this back end is ROCm-only

  - when: [--enable-hierarchical-cache, --disable-radix-cache]
    reason: the hierarchical cache is built on the radix cache
  - when: [--enable-torch-compile, --disable-cuda-graph-padding]
    reason: SGLang refuses the two together
  - when: [--disable-cuda-graph, "--cuda-graph-bs*|--cuda-graph-max-bs*"]
    severity: warning
    reason: graphs are off, so their batch sizes have no effect
  - when: [--disable-cuda-graph, "--cuda-graph-backend-* full|breakable|tc_piecewise"]
    reason: graphs are both turned off and given a back end
  - when: ["--*-backend aiter", "SGLANG_USE_AITER=0|false"]
    severity: warning
    reason: aiter is both chosen and turned off
