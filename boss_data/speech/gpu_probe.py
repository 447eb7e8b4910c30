"""Try each CUDA device, and print the outcomes as JSON.

It runs as a process of its own. A build's process then holds no GPU memory, and survives a driver that crashes.
"""

import json
from typing import Any

import torch


def try_device(index: int) -> dict[str, Any]:
    found: dict[str, Any] = {"index": index, "name": f"cuda:{index}"}
    try:
        found["name"] = torch.cuda.get_device_name(index)
        # A GPU that is too old for this torch is listed as available, and fails only when a kernel runs.
        sample = torch.ones(1, 8, 8, device=f"cuda:{index}")
        torch.nn.functional.conv1d(sample @ sample, sample).sum().item()
        found["free_bytes"] = torch.cuda.mem_get_info(index)[0]
    except Exception as error:  # torch raises several kinds, and AssertionError if it was built without CUDA
        found["error"] = str(error).strip().partition("\n")[0]
    return found


if __name__ == "__main__":
    # With no device, trying the first still gives torch's reason.
    print(json.dumps([try_device(index) for index in range(max(torch.cuda.device_count(), 1))]))
