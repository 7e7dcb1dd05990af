"""The snails' shells: encoder counts to turns."""
