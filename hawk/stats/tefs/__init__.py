"""Transfer-entropy feature selection (Bonetti, Metelli and Restelli 2023)."""
