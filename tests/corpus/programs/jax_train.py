"""Makes its weights on the GPU, compiles a step, and repeats it."""

import os

import jax
import jax.numpy as jnp


def loss(weights, batch):
    for weight in weights:
        batch = jnp.tanh(batch @ weight)
    return jnp.mean(batch**2)


@jax.jit
def update(weights, batch):
    return [w - 1e-3 * g for w, g in zip(weights, jax.grad(loss)(weights, batch), strict=True)]


weights = [jax.random.normal(key, (1024, 1024)) for key in jax.random.split(jax.random.key(0), 12)]
batch = jnp.ones((512, 1024))
for step in range(3000 * int(os.environ["LENGTH"])):
    weights = update(weights, batch)
    if not step:
        print("first step", weights[0][0, 0])
jax.block_until_ready(weights)
