"""Puts a model on the GPU, gets its data ready in one of three ways, and trains."""

import json
import os
import sys

import torch


def index_dataset():
    return [json.loads(json.dumps({"id": number})) for number in range(800000)]


def main(way):
    layers = [torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.GELU()) for _ in range(8)]
    model = torch.nn.Sequential(*layers).cuda()
    if way == "data":
        index_dataset()
    if way == "compile":
        model = torch.compile(model)
    batches = 1200 * int(os.environ["LENGTH"])
    loader = torch.utils.data.DataLoader(
        torch.randn(1, 256).expand(8 * batches, 256),
        batch_size=8,
        **({"num_workers": 3, "multiprocessing_context": "spawn"} if way == "workers" else {}),
    )
    optimiser = torch.optim.AdamW(model.parameters())
    for step, batch in enumerate(loader):
        loss = model(batch.cuda()).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if not step:
            print("first step", loss.item())


if __name__ == "__main__":
    main(sys.argv[1])
