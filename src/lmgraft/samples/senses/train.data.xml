<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="en" source="train">
<text id="d000">
<sentence id="d000.s000">
<wf lemma="the" pos="DET">The</wf>
<instance id="d000.s000.t000" lemma="bank" pos="NOUN">bank</instance>
<wf lemma="lend" pos="VERB">lent</wf>
<wf lemma="we" pos="PRON">us</wf>
<wf lemma="money" pos="NOUN">money</wf>
</sentence>
<sentence id="d000.s001">
<wf lemma="she" pos="PRON">She</wf>
<wf lemma="owe" pos="VERB">owes</wf>
<wf lemma="money" pos="NOUN">money</wf>
<wf lemma="to" pos="ADP">to</wf>
<wf lemma="the" pos="DET">the</wf>
<instance id="d000.s001.t000" lemma="bank" pos="NOUN">bank</instance>
</sentence>
<sentence id="d000.s002">
<wf lemma="my" pos="PRON">My</wf>
<instance id="d000.s002.t000" lemma="bank" pos="NOUN">bank</instance>
<wf lemma="refuse" pos="VERB">refused</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="loan" pos="NOUN">loan</wf>
</sentence>
<sentence id="d000.s003">
<wf lemma="we" pos="PRON">We</wf>
<wf lemma="fish" pos="VERB">fished</wf>
<wf lemma="from" pos="ADP">from</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="river" pos="NOUN">river</wf>
<instance id="d000.s003.t000" lemma="bank" pos="NOUN">bank</instance>
</sentence>
<sentence id="d000.s004">
<wf lemma="reed" pos="NOUN">Reeds</wf>
<wf lemma="cover" pos="VERB">cover</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="muddy" pos="ADJ">muddy</wf>
<instance id="d000.s004.t000" lemma="bank" pos="NOUN">bank</instance>
</sentence>
<sentence id="d000.s005">
<wf lemma="the" pos="DET">The</wf>
<instance id="d000.s005.t000" lemma="plant" pos="NOUN">plant</instance>
<wf lemma="employ" pos="VERB">employs</wf>
<wf lemma="many" pos="ADJ">many</wf>
<wf lemma="worker" pos="NOUN">workers</wf>
</sentence>
<sentence id="d000.s006">
<wf lemma="they" pos="PRON">They</wf>
<wf lemma="close" pos="VERB">closed</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="steel" pos="NOUN">steel</wf>
<instance id="d000.s006.t000" lemma="plant" pos="NOUN">plant</instance>
</sentence>
<sentence id="d000.s007">
<wf lemma="this" pos="DET">This</wf>
<instance id="d000.s007.t000" lemma="plant" pos="NOUN">plant</instance>
<wf lemma="need" pos="VERB">needs</wf>
<wf lemma="water" pos="NOUN">water</wf>
</sentence>
<sentence id="d000.s008">
<wf lemma="the" pos="DET">The</wf>
<instance id="d000.s008.t000" lemma="plant" pos="NOUN">plant</instance>
<wf lemma="have" pos="VERB">has</wf>
<wf lemma="yellow" pos="ADJ">yellow</wf>
<wf lemma="leaf" pos="NOUN">leaves</wf>
</sentence>
<sentence id="d000.s009">
<wf lemma="water" pos="VERB">Water</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="young" pos="ADJ">young</wf>
<instance id="d000.s009.t000" lemma="plant" pos="NOUN">plant</instance>
<wf lemma="daily" pos="ADV">daily</wf>
</sentence>
</text>
</corpus>
