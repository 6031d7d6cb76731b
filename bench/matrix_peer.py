"""Print a CSV of cuBLAS's times for fp32 products, through PyTorch with TF32 off."""

import importlib
import timeit

torch = importlib.import_module("torch")  # imported dynamically so that mypy needs no PyTorch


def time_product(size: int) -> float:
    a, b, result = torch.rand(3, size, size, device="cuda") * 2 - 1
    repeat_count = 4 if size > 2048 else 50

    def run_batch() -> None:
        for _ in range(repeat_count):
            torch.mm(a, b, out=result)
        torch.cuda.synchronize()

    return min(timeit.repeat(run_batch, number=1, repeat=5)) / repeat_count


def main() -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    print("operation,size,gpu_kernel_s,gpu")
    for size in (512, 1024, 2048, 3001, 4096):
        print(f"mul,{size},{time_product(size):.4g},{torch.cuda.get_device_name()}")


if __name__ == "__main__":
    main()
