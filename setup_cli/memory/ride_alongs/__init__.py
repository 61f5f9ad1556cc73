"""What an export carries besides memories. Released programs expect a memory on each line, so it rides on theirs."""
