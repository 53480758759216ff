#!/usr/bin/env python3
"""Compares 6VecLM with the same model in PyTorch: the loss, and CPU seconds on one thread.

    cmake --build build --target time-veclm
    scripts/lab PYTHON scripts/bench_veclm.py MODEL SEEDS [BATCHES]

PYTHON needs torch. Fails if the losses differ, or if either ratio is under 2.
"""

import ipaddress
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import torch
from torch import Tensor, nn

BATCH, RUN, HALF, WORDS, PADDED_WIDTH, HEADER = 100, 10, 16, 512, 112, 136
TEMPERATURE, TARGET = 0.01, 2


class Model(nn.Module):
    """PyTorch's own Transformer layers, holding the weights of a model file."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        data = bytearray(path.read_bytes())
        width, heads, layers, hidden, dropout = struct.unpack_from("<4I12xf", data, 24)
        self.unread = torch.frombuffer(data, dtype=torch.float32, offset=HEADER)
        self.width = width
        # The file deals columns to the heads in turn; PyTorch gives each head a block.
        self.by_head = torch.arange(width).view(-1, heads).t().flatten()
        self.words = self.read(WORDS, width).clone()
        column = torch.arange(width)
        angle = (torch.arange(WORDS) // 16)[:, None] / 10000 ** ((column - column % 2) / width)
        code = torch.where(column % 2 == 1, angle.cos(), angle.sin())
        self.inputs = self.words * math.sqrt(width) + code
        self.future = torch.full((HALF, HALF), -math.inf).triu(1)
        self.dropout = nn.Dropout(dropout)
        shape = (width, heads, hidden, dropout)
        self.encoder, self.decoder = (
            nn.ModuleList(kind(*shape, batch_first=True) for _ in range(layers))
            for kind in (nn.TransformerEncoderLayer, nn.TransformerDecoderLayer)
        )
        self.head = nn.Linear(width, width)
        with torch.no_grad():
            for layer in self.encoder:
                self.read_attention(layer.self_attn, layer.norm1)
                self.read_feed_forward(layer, layer.norm2)
            for layer in self.decoder:
                self.read_attention(layer.self_attn, layer.norm1)
                self.read_attention(layer.multihead_attn, layer.norm2)
                self.read_feed_forward(layer, layer.norm3)
            self.read_into(self.head.weight, self.head.bias)

    def read(self, *shape: int) -> Tensor:
        count = math.prod(shape)
        values = self.unread[:count].view(shape)
        self.unread = self.unread[math.ceil(count / 16) * 16 :]
        return values

    def read_into(self, *parameters: Tensor) -> None:
        for parameter in parameters:
            parameter.copy_(self.read(*parameter.shape))

    def read_attention(self, attention: Any, norm: Any) -> None:
        width, matrices, biases = self.width, [], []
        for parts in (1, 2):
            matrices.append(self.read(parts, width, width)[:, self.by_head])
            biases.append(self.read(parts, width)[:, self.by_head])
        attention.in_proj_weight.copy_(torch.cat(matrices).view(-1, width))
        attention.in_proj_bias.copy_(torch.cat(biases).view(-1))
        attention.out_proj.weight.copy_(self.read(width, width)[:, self.by_head])
        self.read_into(attention.out_proj.bias, norm.weight, norm.bias)

    def read_feed_forward(self, layer: Any, norm: Any) -> None:
        hidden = layer.linear1.out_features
        layer.linear1.weight.copy_(self.read(hidden, PADDED_WIDTH)[:, : self.width])
        self.read_into(layer.linear1.bias)
        layer.linear2.weight.copy_(self.read(hidden, PADDED_WIDTH)[:, : self.width].t())
        self.read_into(layer.linear2.bias, norm.weight, norm.bias)

    def encode(self, words: Tensor) -> Tensor:
        stream = self.dropout(self.inputs[words])
        for layer in self.encoder:
            stream = layer(stream)
        return stream

    def decode(self, words: Tensor, memory: Tensor) -> Tensor:
        stream, length = self.dropout(self.inputs[words]), words.shape[1]
        for layer in self.decoder:
            stream = layer(stream, memory, tgt_mask=self.future[:length, :length])
        return self.head(stream).sigmoid()

    def loss(self, words: Tensor) -> Tensor:
        predicted = self.decode(words[:, HALF - 1 : -1], self.encode(words[:, :HALF]))
        truth = self.words[words[:, HALF:]]
        return 1 - torch.cosine_similarity(predicted, truth, dim=2).mean()

    def generate(self, prefixes: Tensor) -> Tensor:
        memory, words = self.encode(prefixes), prefixes[:, -1:]
        for first in range(HALF * 16, WORDS, 16):
            predicted = nn.functional.normalize(self.decode(words, memory)[:, -1])
            choices = self.words[first : first + 16]
            cosines = (predicted @ choices.t()).masked_fill(~choices.any(1), -math.inf)
            drawn = torch.multinomial((cosines / TEMPERATURE).softmax(1), 1)
            words = torch.cat([words, first + drawn], 1)
        return words


def time_torch(path: Path, addresses: list[int]) -> tuple[float, float, float]:
    model = Model(path).eval()
    words = [[16 * i + int(x, 16) for i, x in enumerate(f"{a:032x}")] for a in addresses]
    batches = torch.tensor(words).split(BATCH)
    with torch.no_grad():
        loss = sum(model.loss(batch).item() for batch in batches) / len(batches)
        start = time.process_time()
        for batch in batches:
            model.generate(batch[:, :HALF])
        generation = time.process_time() - start
    model.train()
    adam = torch.optim.Adam(model.parameters(), 1e-4, (0.9, 0.98), 1e-9)
    for index, batch in enumerate([batches[0], *batches]):
        if index == 1:  # the first is a warm-up
            start = time.process_time()
        adam.zero_grad()
        model.loss(batch).backward()
        adam.step()
    return loss, generation, time.process_time() - start


def time_ours(path: Path, addresses: list[int]) -> list[float]:
    program = Path(__file__).parent.parent / "build" / "time-veclm"
    with tempfile.NamedTemporaryFile("w") as file:
        print(*(f"{address:032x}" for address in addresses), sep="\n", file=file)
        file.flush()
        output = subprocess.check_output([program, path, file.name])
    return [float(figure) for figure in output.split()]


def main() -> int:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    path, batches = Path(sys.argv[1]), int(sys.argv[3]) if sys.argv[3:] else 5
    lines = Path(sys.argv[2]).read_text().split()
    seeds = sorted({int(ipaddress.IPv6Address(line)) for line in lines})
    # Runs of neighbours, as in training.
    runs = random.Random(0).sample(range(len(seeds) // RUN), batches * BATCH // RUN)
    addresses = [seed for run in runs for seed in seeds[run * RUN : (run + 1) * RUN]]
    torch.set_num_threads(1)
    ours, theirs = time_ours(path, addresses), time_torch(path, addresses)
    print(f"PyTorch {torch.__version__}, {batches} batches of {BATCH}")
    print(f"loss: {ours[0]:.6f}, PyTorch {theirs[0]:.6f}")
    met = abs(ours[0] - theirs[0]) < 1e-4
    for name, our, their in zip(("generation", "training"), ours[1:], theirs[1:]):
        print(f"{name}: {our:.2f} CPU s, PyTorch {their:.2f}: {their / our:.1f}x")
        met &= their / our >= TARGET
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
