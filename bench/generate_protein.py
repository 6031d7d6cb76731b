"""The scene `protein`: a synthetic ring of folded chains in a PDB file, in space-filling style."""

from pathlib import Path

import numpy as np

from assets import Array, Random, normalize

CHAIN_COUNT, RESIDUE_COUNT = 14, 700
ATOM_NAMES = "N", "CA", "C", "O", "CB", "CG", "CD"  # followed by one of TIP_NAMES
TIP_NAMES, TIP_PROBABILITIES = ("CE", "OE1", "NZ", "SD"), (0.4, 0.33, 0.22, 0.05)
ALPHA_CARBON_SPACING, BOND_LENGTH = 3.8, 1.5


def generate_backbone(rng: Random) -> Array:
    """Return alpha carbon positions: a self-avoiding random walk biased toward the origin."""
    trace = np.zeros((RESIDUE_COUNT, 3))
    for i in range(1, RESIDUE_COUNT):
        points = trace[i - 1] + ALPHA_CARBON_SPACING * normalize(rng.normal(size=(12, 3)))
        clearance = np.linalg.norm(points[:, None] - trace[: max(i - 1, 1)], axis=2).min(axis=1)
        trace[i] = points[np.argmax(clearance.clip(0, 5.5) - 0.08 * np.linalg.norm(points, axis=1))]
    return np.asarray(trace - trace.mean(axis=0))


def generate_chain(rng: Random) -> Array:
    """Return positions indexed by residue and atom."""
    alpha = generate_backbone(rng)
    axis = BOND_LENGTH * normalize(np.gradient(alpha, axis=0))
    normal = normalize(np.cross(axis, rng.normal(size=alpha.shape)))
    backbone = np.stack([alpha - axis, alpha, alpha + axis, alpha + axis - 1.2 * normal], axis=1)
    steps = BOND_LENGTH * normalize(normal[:, None] + rng.normal(0, 0.6, (RESIDUE_COUNT, 4, 3)))
    return np.concatenate([backbone, alpha[:, None] + steps.cumsum(axis=1)], axis=1)


def generate_protein(rng: Random, directory: Path) -> str:
    """78,400 atoms: two rings of seven equal chains, like a chaperonin."""
    atoms, tips = generate_chain(rng), rng.choice(TIP_NAMES, RESIDUE_COUNT, p=TIP_PROBABILITIES)
    records: list[str] = []
    for chain in range(CHAIN_COUNT):
        cos, sin = np.cos(2 * np.pi * chain / CHAIN_COUNT), np.sin(2 * np.pi * chain / CHAIN_COUNT)
        rotation = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
        transformed = np.add(atoms, [62, 50 * (chain % 2) - 25, 0]) @ rotation
        for residue, points in enumerate(transformed.tolist()):
            for name, (x, y, z) in zip((*ATOM_NAMES, tips[residue]), points, strict=True):
                records.append(
                    f"ATOM  {len(records) + 1:5}  {name:3} UNK {chr(65 + chain)}{residue + 1:4}    "
                    f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00          {name[0]:>2}\n"
                )
    (directory / "protein.pdb").write_text("".join(records) + "END\n")
    return """size 1280 720
samples 16
depth 50
camera from 0 250 290  at 0 -5 0  fov 30
sky color 0.6 0.6 0.65
sun from -1 1.5 1  color 2 1.9 1.7  angle 0.53
material white lambertian color 1 1 1
particles white file protein.pdb  style spacefill
"""
