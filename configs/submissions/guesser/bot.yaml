command: sh bot.sh
send_legal: true
