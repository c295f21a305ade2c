"""Representations that keep predicting under interventions (Sreekumar and Boddeti 2025)."""
