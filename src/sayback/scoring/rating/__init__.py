"""The human evaluation of Qader, Portet and Labbé (2019): a study, its ratings, and their report. No PyTorch."""
