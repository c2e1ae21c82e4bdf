"""The compiled layers against torch's own."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional

from spacy_nested_ner.networks.dense import Dense
from spacy_nested_ner.networks.dropout import Dropout
from spacy_nested_ner.networks.lstm import BiLSTM
from spacy_nested_ner.networks.pooling import means, windows
from spacy_nested_ner.networks.words import CharacterCNN, Words


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def assert_alike(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    weights = torch.randn_like(ours)
    torch.testing.assert_close(
        torch.autograd.grad(ours, inputs, weights),
        torch.autograd.grad(theirs, inputs, weights),
        atol=1e-4,
        rtol=1e-4,
    )


@pytest.mark.parametrize("shape", [(0, 3, 4), (1, 1, 1), (5, 7, 64), (13, 70, 131)])
def test_dense(shape):
    rows, inputs, outputs = shape
    layer, x = Dense(inputs, outputs), torch.randn(rows, inputs, requires_grad=True)
    layer.bias.data.normal_()
    assert_alike(layer(x), x @ layer.weight + layer.bias, [x, *layer.parameters()])
    torch.testing.assert_close(layer.eval()(x), x @ layer.weight + layer.bias, atol=1e-3, rtol=0)


def test_dense_predicts_each_row_at_its_own_scale():
    layer, sizes = Dense(301, 20).eval(), torch.logspace(-6, 6, 200)[:, None]
    layer.weight.data[:, 0] = 1  # With the row of ones, the largest sum that there can be.
    x = torch.randn(200, 301)
    x[0], x[1] = 0, 1
    torch.testing.assert_close(layer(x * sizes) / sizes, x @ layer.weight, atol=0.01, rtol=1e-3)
    assert torch.equal(layer(x[150:151]), layer(x)[150:151])


@pytest.mark.parametrize("size", [3, 35, 64])
def test_lstm(size):
    lengths = np.array([4, 1, 9, 4, 2, 7, 1, 3])
    lstm, x = BiLSTM(5, size, forget_bias=1.0), torch.randn(31, 5, requires_grad=True)
    plain = lstm.by_torch(x, np.arange(31), lengths)
    assert_alike(lstm(x, lengths), plain, [x, *lstm.parameters()])
    with torch.no_grad():
        torch.testing.assert_close(lstm.eval()(x, lengths), plain, atol=1e-3, rtol=0)
        assert torch.equal(lstm(x[5:14], lengths[2:3]), lstm(x, lengths)[5:14])


def test_character_cnn():
    cnn, spelt = CharacterCNN(6, 4), [[2, 9, 3], [2, 7, 7, 9, 800, 5, 3], [2, 3]]
    lengths = np.array([len(word) for word in spelt])
    ours = cnn(Words(None, None, np.concatenate(spelt), lengths, None, None))
    rows = []
    for word in spelt:
        x, weight = cnn.characters[word].T, cnn.weight.permute(2, 0, 1)
        narrow = functional.conv1d(x, weight[:4, :, 1:4], padding=1)
        wide = functional.conv1d(x, weight[4:], padding=2)
        rows.append((torch.cat([narrow, wide]).amax(1) + cnn.bias).tanh())
    assert_alike(ours, torch.stack(rows), list(cnn.parameters()))


def test_means_and_windows():
    x, zero = torch.randn(5, 3, requires_grad=True), torch.zeros(3)
    ours = means(x, np.array([0, 2, 1]), np.array([3, 2, 2]))
    assert_alike(ours, torch.stack([x[:3].mean(0), zero, x[1]]), [x])
    around = windows(x, np.array([2, 3]), 3)
    assert torch.equal(around[1], torch.cat([x[0], x[1], zero]))
    assert torch.equal(around[2], torch.cat([zero, x[2], x[3]]))


def test_dropout_keeps_the_mean():
    dropped = Dropout(0.4)(torch.ones(1000, 100))
    assert (dropped == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_the_kernels_on_a_cpu_without_wide_vectors(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        __file__,
        "-k",
        "lstm and 35 or own_scale",
    ]
    result = subprocess.run(command, env=os.environ | generic, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout


def test_characters_are_blanked_in_training_only():
    cnn = CharacterCNN(6, 4, dropout=1.0)
    words = Words(None, None, np.array([2, 9, 3, 2, 7, 3]), np.array([3, 3]), None, None)
    assert torch.equal(*cnn(words))
    assert not torch.equal(*cnn.eval()(words))
