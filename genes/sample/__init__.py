"""The sample project. Its skills are usable; its history and its evaluation results are made up, and say so."""
