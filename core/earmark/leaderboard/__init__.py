"""Reading the registry: boards, comparisons and single runs."""
