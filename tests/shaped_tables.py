"""Seeded synthetic tables whose clusters are not round, each with its true labels."""

import numpy as np
import pandas as pd


def _table(values, labels):
    return pd.DataFrame(values, columns=[f"x{at + 1}" for at in range(values.shape[1])]), labels


def rings(seed=0, count=400):
    draws, labels = np.random.default_rng(seed), np.arange(count) % 2
    angles = draws.uniform(0, 2 * np.pi, count)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * np.where(labels, 1, 0.4)[:, None]
    return _table(circle + draws.normal(0, 0.05, (count, 2)), labels)


def moons(seed=0, count=400):
    draws, labels = np.random.default_rng(seed), np.arange(count) % 2
    angles = draws.uniform(0, np.pi, count)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    return _table(np.where(labels[:, None], [1, 0.5] - arc, arc) + draws.normal(0, 0.06, (count, 2)), labels)


def long_clouds(seed=0, count=450):
    """Three side by side, each ten times as long as it is wide, along the diagonal."""
    draws, labels = np.random.default_rng(seed), np.arange(count) % 3
    along, across = draws.normal(0, 10, count), draws.normal(7 * labels, 1)
    return _table(np.column_stack([along + across, along - across]), labels)


def blobs(seed=0, count=300, k=3, columns=4, apart=7):
    draws, labels = np.random.default_rng(seed), np.arange(count) % k
    return _table(draws.normal(size=(count, columns)) + np.eye(k, columns)[labels] * apart / np.sqrt(2), labels)


def survey(seed=0, count=600, questions=9, gaps=0.0):
    """Three classes; each gives its own answer to a question eight times in ten."""
    draws, labels = np.random.default_rng(seed), np.arange(count) % 3
    usual = (labels[:, None] + np.arange(questions)) % 3
    given = np.where(draws.random(usual.shape) < 0.7, usual, draws.integers(3, size=usual.shape))
    words = np.array(["agree", "disagree", "unsure"], object)[given]
    words[draws.random(usual.shape) < gaps] = None
    return _table(words, labels)


def one_cloud(kind, seed=0, count=300, columns=3):
    draws = np.random.default_rng(seed)
    normal = draws.normal(size=(count, columns))
    correlated = 0.6 * normal + 0.8 * draws.normal(size=(count, 1))
    values = {
        "gaussian": normal,
        "correlated": correlated,
        "lognormal": np.exp(normal),
        "uniform": draws.uniform(size=(count, columns)),
        "heavy_tails": normal / np.sqrt(draws.chisquare(3, (count, 1)) / 3),
        "ratings": np.clip(np.round(3 + 1.2 * correlated), 1, 5),
    }[kind]
    return _table(values, None)[0]
