from boss_data.cli import main

main(prog_name="boss-data")
