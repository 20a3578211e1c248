"""User studies: their design, their balance and their statistics."""
