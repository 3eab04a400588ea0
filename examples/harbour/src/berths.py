def fits(boat_length, berth_length):
    """A berth needs a metre to spare at each end."""
    return boat_length + 2 <= berth_length
