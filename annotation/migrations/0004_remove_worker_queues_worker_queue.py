from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_pair_queue_order"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="worker",
            name="queues",
        ),
        migrations.AddField(
            model_name="worker",
            name="queue",
            field=models.CharField(default="", max_length=10),
        ),
    ]
