"""What is said in a chat app: commands, answers and pushes. The connections are in `actors.channels`."""
