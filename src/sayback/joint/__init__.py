"""The methods of Qader, Portet and Labbé (2019): a generator and a parser, trained on pairs or jointly.

`paired` trains each network on the pairs alone. `joint` adds two cycles, which reconstruct an unpaired text through a
record, and an unpaired record through a text.
"""
