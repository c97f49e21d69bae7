"""Lightning, with a sanity check, spawned data loaders and several epochs."""

import os

import lightning
import torch


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.network = torch.nn.Sequential(
            torch.nn.Conv2d(3, 16, 3), torch.nn.ReLU(), torch.nn.Conv2d(16, 3, 3)
        )

    def training_step(self, batch):
        return self.network(batch).square().mean()

    def validation_step(self, batch):
        self.log("loss", self.network(batch).square().mean())

    def on_train_batch_end(self, *_):
        if self.global_step == 1:
            print("first step")

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


def loader(count):
    return torch.utils.data.DataLoader(
        torch.randn(count, 3, 16, 16),
        batch_size=4,
        num_workers=2,
        multiprocessing_context="spawn",
        persistent_workers=True,
    )


if __name__ == "__main__":
    lightning.Trainer(
        max_epochs=3 * int(os.environ["LENGTH"]),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    ).fit(Model(), loader(1000), loader(40))
