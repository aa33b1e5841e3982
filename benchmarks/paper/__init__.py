"""The experiments of Qader, Portet and Labbé (2019)."""
