"""Each skill in terms of operations: old names and empty values, and no rules of the product."""
