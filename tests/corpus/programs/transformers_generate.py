"""Builds GPT-2 with random weights, and generates text again and again."""

import os

import torch
import transformers

model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).cuda().eval()
prompt = torch.ones((1, 16), dtype=torch.long, device="cuda")
for step in range(30 * int(os.environ["LENGTH"])):
    tokens = model.generate(prompt, max_new_tokens=8, min_new_tokens=8, pad_token_id=0)
    if not step:
        print("first step", tokens[0, -1].item())
