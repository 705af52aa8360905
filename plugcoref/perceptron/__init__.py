"""The latent structured perceptron, with cost-augmented inference and averaging."""
