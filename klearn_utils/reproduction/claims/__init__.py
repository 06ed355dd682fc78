"""The papers' claims, the evidence that notebooks record for them, and the rule that judges it."""
