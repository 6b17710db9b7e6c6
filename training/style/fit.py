"""Fine-tunes a sequence classifier, keeps its best epoch and exports it."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from newsvoices.style.method import Trial
from newsvoices.style.texts import Indices, Text, one_group_each
from newsvoices.style.transformer import Transformer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH = 16
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """Which model to start from, and how to train it."""

    base: str
    layers: int | None = None
    pieces: int = 512
    epochs: int = 10
    rate: float = 5e-5
    freeze_embeddings: bool = False
    seed: int = 1

    def fit(
        self, texts: Sequence[Text], labels: Indices, groupings: Sequence[list[Indices]]
    ) -> tuple[Transformer, list[Trial]]:
        """Holds out the validation split, or else one group of each author. A second trial would double the cost."""
        torch.manual_seed(self.seed)
        held = np.flatnonzero([text.split == "validation" for text in texts])
        if not len(held):
            held = one_group_each(groupings[0], labels)
        tokenizer = AutoTokenizer.from_pretrained(self.base)
        inputs = tokenizer(
            [text.text for text in texts], truncation=True, max_length=self.pieces, padding=True, return_tensors="pt"
        )
        depth = {"num_hidden_layers": self.layers} if self.layers else {}
        network = AutoModelForSequenceClassification.from_pretrained(
            self.base, num_labels=int(labels.max()) + 1, ignore_mismatched_sizes=True, dtype=torch.float32, **depth
        )
        network.get_input_embeddings().requires_grad_(not self.freeze_embeddings)
        self._fine_tune(network.to(DEVICE), inputs["input_ids"], inputs["attention_mask"], torch.tensor(labels), held)

        tokenizer.backend_tokenizer.no_padding()
        tokenizer.backend_tokenizer.enable_truncation(self.pieces)
        parts = {
            "graph": _export(network.cpu(), self.pieces),
            "tokenizer": tokenizer.backend_tokenizer.to_str().encode(),
        }
        scorer = Transformer({name: np.frombuffer(part, np.uint8) for name, part in parts.items()})
        scores = scorer.score([texts[index].text for index in held])
        with torch.no_grad():
            expected = network(inputs["input_ids"][held[:4]], attention_mask=inputs["attention_mask"][held[:4]]).logits
        np.testing.assert_allclose(scores[:4, :, 0], expected, atol=1e-2, err_msg="the export changed the scores")
        return scorer, [Trial(held, scores), Trial(held[:0], scores[:0])]

    def _fine_tune(self, network: nn.Module, pieces: Tensor, mask: Tensor, labels: Tensor, held: Indices) -> None:
        def scores(batch: Tensor) -> Tensor:
            with torch.autocast(DEVICE, torch.bfloat16):
                return network(pieces[batch].to(DEVICE), attention_mask=mask[batch].to(DEVICE)).logits.float().cpu()

        training = torch.tensor(np.delete(np.arange(len(labels)), held))
        trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        optimiser = torch.optim.AdamW(trained.values(), self.rate, fused=True)
        steps = self.epochs * math.ceil(len(training) / BATCH)
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 10, steps)
        most_right, best = -1, {}
        for epoch in range(1, self.epochs + 1):
            network.train()
            for batch in training[torch.randperm(len(training))].split(BATCH):
                nn.functional.cross_entropy(scores(batch), labels[batch]).backward()
                nn.utils.clip_grad_norm_(trained.values(), 1)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            network.eval()
            with torch.no_grad():
                guesses = torch.cat([scores(batch).argmax(1) for batch in torch.tensor(held).split(BATCH)])
            right = int((guesses == labels[held]).sum())
            log.info("epoch %d: %d of %d held-out texts right", epoch, right, len(held))
            if right >= most_right:
                most_right, best = right, {name: weight.detach().clone() for name, weight in trained.items()}
        network.load_state_dict(best, strict=False)


class _OneText(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pieces: Tensor) -> Tensor:
        return self.network(pieces).logits


def _export(network: nn.Module, pieces: int) -> bytes:
    program = torch.onnx.export(
        _OneText(network).eval(),
        (torch.full((1, 8), 5),),
        input_names=["pieces"],
        output_names=["scores"],
        dynamic_shapes=({1: torch.export.Dim("length", max=pieces)},),
        verbose=False,
    )
    return program.model_proto.SerializeToString()
