"""The paper's Gaussian-process experiments: its sections 4.1 to 4.3 and Figure 2."""
