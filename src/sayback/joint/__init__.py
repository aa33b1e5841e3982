"""The methods of Qader, Portet and Labbé (2019): a generator and a parser, trained on pairs or jointly."""
