"""PyTorch: a linear encoder of each side's similarities, and the product of the two codes."""

import linkfold
import torch
import torch._dynamo  # The first optimiser would import it anew in each fold.


@linkfold.model(version="1")
def score(fold: linkfold.Fold) -> linkfold.Matrix:
    # Asked here and not at import: a process that has started CUDA cannot fork.
    device = "cuda" if torch.cuda.is_available() else "cpu"
    links, rows, columns = (
        torch.tensor(matrix, dtype=torch.float32, device=device)
        for matrix in (fold.links, fold.row_similarity, fold.column_similarity)
    )
    width = fold.parameters.get("width", 16)
    towers = torch.nn.ModuleList(torch.nn.Linear(len(side), width) for side in (rows, columns))
    towers.to(device)
    optimiser = torch.optim.Adam(towers.parameters(), lr=0.01, weight_decay=1e-4)
    for _ in range(fold.parameters.get("epochs", 200)):
        optimiser.zero_grad()
        logits = towers[0](rows) @ towers[1](columns).T
        torch.nn.functional.binary_cross_entropy_with_logits(logits, links).backward()
        optimiser.step()
    scores: linkfold.Matrix = logits.detach().double().cpu().numpy()
    return scores
