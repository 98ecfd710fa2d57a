"""What the sources that follow the user's own addresses share: fetching, failures and the schedule."""
