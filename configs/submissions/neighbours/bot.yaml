command: "{python} bot.py"
warm: true
