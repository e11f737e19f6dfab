"""What each keyword is: its demand, whose name it holds, and the page that would serve it."""
