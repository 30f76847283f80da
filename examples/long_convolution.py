"""Trains a small model in PyTorch to imitate a distorted echo, which comes hundreds of samples late.

Its middle layer is a causal convolution whose filters are as long as the signal, as in S4 and Hyena.
"""

import argparse

import torch

import bplg

LENGTH = 1024
ECHOES = {0: 0.5, 300: 0.4, 700: -0.3}  # the gain at each delay


def echoed(x: torch.Tensor) -> torch.Tensor:
    delayed = (gain * torch.nn.functional.pad(x, (delay, -delay)) for delay, gain in ECHOES.items())
    return torch.tanh(sum(delayed))


class Model(torch.nn.Module):
    def __init__(self, channels: int = 4) -> None:
        super().__init__()
        self.filters = torch.nn.Parameter(torch.randn(channels, LENGTH) / LENGTH)
        self.mix = torch.nn.Conv1d(channels, 1, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """x has the shape (batch, 1, LENGTH), so each signal meets every filter."""
        return self.mix(torch.tanh(bplg.convolve(x, self.filters, "causal", axes=-1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    parser.add_argument("--compile", action="store_true", help="run the model through torch.compile")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    model = Model().to(arguments.device)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    predict = torch.compile(model, fullgraph=True) if arguments.compile else model
    for step in range(201):
        x = torch.randn(16, 1, LENGTH, device=arguments.device)
        loss = torch.nn.functional.mse_loss(predict(x), echoed(x))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            print(f"loss at step {step}: {loss.item():.2e}")
    print("delays learnt:", *sorted(model.filters.abs().sum(0).topk(len(ECHOES)).indices.tolist()))


if __name__ == "__main__":
    main()
