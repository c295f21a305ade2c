"""Random small problems, solved from the full joint by trying every map."""

from functools import reduce
from itertools import product

import numpy as np
from scipy.special import rel_entr


def random_model(random, sizes, zeros=0.0):
    """A dict of names and sizes, in causal order, as a model with random links."""
    model = []
    for name, size in sizes.items():
        parents = [other["name"] for other in model if random.random() < 0.7]
        parents = [str(parent) for parent in random.permutation(parents)]
        table = random.random([sizes[parent] for parent in parents] + [size]) ** 2
        table[..., 1:] *= random.random(size - 1) >= zeros
        table /= table.sum(axis=-1, keepdims=True)
        states = random.permutation(size).tolist()
        model.append({"name": name, "states": states, "parents": parents, "cpt": table.tolist()})
    return model


def interventional(model, do, on):
    axis = {variable["name"]: at for at, variable in enumerate(model)}
    operands = []
    for variable in model:
        own = [axis[variable["name"]]]
        if variable["name"] in do:
            operands += [np.ones(len(variable["states"])), own]
        else:
            operands += [np.array(variable["cpt"]), [axis[p] for p in variable["parents"]] + own]
    table = np.einsum(*operands, [axis[name] for name in (*do, *on)])
    return table.reshape(np.prod(table.shape[: len(do)]), -1)


def members(problem, *names):
    image = problem["variable_map"]
    return [v for name in names for v in problem["low"] if image.get(v["name"]) == name]


def scorer(problem):
    """A function from maps to the error of each diagram."""
    counts = {variable["name"]: len(variable["states"]) for variable in problem["high"]}
    tables = []
    for diagram in problem["diagrams"]:
        sides = diagram["do"], diagram["on"]
        fine = ([variable["name"] for variable in members(problem, *side)] for side in sides)
        low, high = interventional(problem["low"], *fine), interventional(problem["high"], *sides)
        tables.append((sides, low, high))

    def errors(maps):
        found = []
        for sides, low, high in tables:
            do, on = (
                reduce(np.kron, [np.eye(counts[name])[list(maps[name])] for name in side])
                for side in sides
            )
            one, other = low @ on, do @ high
            middle = (one + other) / 2
            largest = (rel_entr(one, middle) + rel_entr(other, middle)).sum(axis=1).max() / 2
            found.append(np.sqrt(max(largest, 0)))
        return np.array(found)

    return errors


def is_allowed(problem, name, labels, ordered):
    states = next(variable["states"] for variable in problem["high"] if variable["name"] == name)
    if set(labels) != set(range(len(states))):
        return False
    points = np.array(list(product(*(v["states"] for v in members(problem, name)))))
    values = np.take(states, labels)
    below = (points[:, None] <= points).all(axis=2)
    return name not in ordered or bool((values[:, None] <= values)[below].all())


def all_maps(problem, ordered):
    choices = {}
    for variable in problem["high"]:
        name = variable["name"]
        size = np.prod([len(member["states"]) for member in members(problem, name)])
        every = product(range(len(variable["states"])), repeat=size)
        choices[name] = [own for own in every if is_allowed(problem, name, own, ordered)]
    return [dict(zip(choices, maps, strict=True)) for maps in product(*choices.values())]


def random_problem(seed, zeros=0.3):
    """With a hidden variable, a merged pair, and a diagram with two variables on one side."""
    random = np.random.default_rng(seed)
    sides = [(["A"], ["B"]), (["B"], ["C"]), (["A"], ["C", "B"]), (["B", "A"], ["C"])]
    return {
        "low": random_model(random, {"a": 3, "hidden": 2, "b1": 2, "b2": 2, "c": 3}, zeros),
        "high": random_model(random, {"A": 2, "B": 2 + seed % 2, "C": 2}, zeros),
        "variable_map": {"a": "A", "b2": "B", "b1": "B", "c": "C"},
        "diagrams": [
            {"do": do, "on": on, "weight": 1 + (seed % 3 == 0) * random.random()}
            for do, on in (sides[at] for at in random.permutation(4)[: 2 + seed % 3])
        ],
    }
